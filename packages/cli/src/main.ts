#!/usr/bin/env node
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
  // EPIPE only means that the reader of a pipe has had enough, as `head` does.
  if (error.code !== 'EPIPE') fail(error);
  process.exit();
});
runProgram(process.argv.slice(2)).catch(fail);
