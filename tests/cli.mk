# The command against the stand-in driver. tests/image/command.rs runs it with none.
TEST_SCRIPTS += tests/cli.sh
test: $(STAND_IN) $(OLD_STAND_IN)
