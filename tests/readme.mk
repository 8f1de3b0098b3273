TEST_SCRIPTS += tests/readme.sh
