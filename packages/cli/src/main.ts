#!/usr/bin/env node
// First, since it must see the descriptors before any other module opens one.
import './run/descriptors.js';
import './process-one.js';
import { invalid, toError } from '@anylock/core/adapter';
import { CommanderError } from 'commander';
import { EXIT, statusOf } from './exit.js';
import { tell } from './output.js';
import { runProgram } from './program.js';

function fail(thrown: unknown): void {
  if (thrown instanceof CommanderError && (thrown.exitCode === 0 || thrown.code === 'commander.help')) {
    process.exitCode = thrown.exitCode && EXIT.usage;
    return;
  }
  // As a LockError, a message that repeats a mistyped argument loses any password in it.
  const error =
    thrown instanceof CommanderError
      ? invalid(`${thrown.message.replace(/^error: /, '').replace('\n', ' ')}. See anylock --help.`)
      : toError(thrown);
  if (error.message) tell(error.message);
  process.exitCode = statusOf(error);
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // EPIPE only means that the reader of a pipe has had enough, as `head` does. The work decides the status.
  if (error.code === 'EPIPE') return;
  fail(error);
  process.exit();
});
// Node exits when nothing is left to wait for, even with the work unfinished. That must not read as success.
process.exitCode = EXIT.internal;
runProgram(process.argv.slice(2)).then(() => {
  process.exitCode = 0;
}, fail);
