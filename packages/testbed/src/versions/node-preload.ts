// An emulated Node cannot start its own program file, so its children go through the script that started it.
process.execPath = process.env.ANYLOCK_TEST_NODE ?? process.execPath;
