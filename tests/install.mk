TEST_SCRIPTS += tests/install/layout tests/install/projects
