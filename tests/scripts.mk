TEST_SCRIPTS += tests/scripts/runner tests/scripts/find-toolkit
