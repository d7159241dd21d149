import { integer, invalid, readDuration } from '@anylock/core/adapter';
import { Command, Option } from 'commander';
import { forget, marks } from './marks.js';
import { release } from './release.js';
import { run } from './run/run.js';
import { schema } from './schema.js';
import { status } from './status.js';

/** A bare number is milliseconds, as in the library. Below `leastBare` it was more likely meant as seconds. */
function duration(flag: string, description: string, leastBare: number, max?: number): Option {
  return new Option(`${flag} <duration>`, description).argParser((text) => {
    const ms = readDuration(text, flag, 0, max);
    if (ms > 0 && ms < leastBare && ms === Number(text))
      throw invalid(`${flag} needs a unit: ${ms}s or ${ms}ms?`);
    return ms;
  });
}

/** An empty variable with no quotes leaves no word, so the flag would swallow the next option, such as --shared. */
function valueFor(flag: string): (text: string) => string {
  return (text) => {
    if (text.startsWith('--')) throw invalid(`${flag} needs a value.`);
    return text;
  };
}

function readKey(text: string): string {
  // An empty $KEY leaves no word, or the next option, and every later tick would be skipped as done.
  if (text === '' || text.startsWith('--'))
    throw invalid('--key needs a value, such as the date of the run.');
  return text;
}

const namespace = (): Option =>
  new Option(
    '--namespace <name>',
    "the application's namespace (default: the URL's lock.namespace, or anylock)",
  );

function badRun(): Error {
  return invalid(
    'Write: anylock run NAME [options] -- COMMAND, with one name before the "--" and the command after.',
  );
}

export async function runProgram(args: string[]): Promise<void> {
  const words = args.filter((arg, index) => !/^--url(=|$)/.test(arg) && args[index - 1] !== '--url');
  // The parser never sees the command to be run, so it cannot take that command's flags for ours.
  const end = words[0] === 'run' && args.includes('--') ? args.indexOf('--') : args.length;
  const toRun = args.slice(end + 1);
  if (words[0] === 'run' && words[1] === '--') throw badRun();

  /** Help and the version exit 0. On a line that may have been meant to run something, that would read as its success. */
  const printHelpOrVersion = (text: string): void => {
    const other = program.commands.some((known) => known.name() === words[0] && words[0] !== 'run');
    if (words.length > 2 && !other)
      throw args.includes('run') ? badRun() : invalid('Unknown command. See anylock --help.');
    process.stdout.write(text);
  };
  const program: Command = new Command('anylock')
    .description('Distributed locks on Redis, ZooKeeper, etcd and SQL.')
    .version(require('../package.json').version)
    .addOption(new Option('--url <url>', 'the backend, such as redis://127.0.0.1:6379').env('ANYLOCK_URL'))
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', '\nExample:\n  anylock run migrate --url postgres://db/app -- npm run migrate')
    .exitOverride()
    .configureOutput({ writeOut: printHelpOrVersion, outputError() {} });
  /** ANYLOCK_URL may name production, so `compare` and `demo` load only a server that was typed. */
  const typedUrl = (): string[] =>
    program.getOptionValueSource('url') === 'cli' ? [program.opts().url] : [];

  const command = (usage: string, description: string, example: string): Command =>
    program
      .command(usage)
      .description(description)
      .addHelpText('after', `\nExample:\n  anylock ${example}`)
      .hook('preAction', (_, action) => void action.setOptionValue('url', program.opts().url));
  const dataCommand: typeof command = (...parts) => command(...parts).option('--json', 'print JSON');

  const once = duration(
    '--once',
    'skip the run if one is under way, or succeeded within this time',
    Infinity,
  );
  const grace = duration('--grace', 'time between TERM and KILL when the lock is lost', 100, 86_400_000);
  command(
    'run <name>',
    'run a command while holding a lock',
    'run backup --once 2d --key "$(date -u +%F)" -- ./backup.sh --full',
  )
    .usage('<name> [options] -- <command...>')
    .allowExcessArguments()
    .addOption(duration('--wait', 'how long to wait for the lock (default: 60s; with --once, 0)', 100))
    .option('--shared', 'share the lock with other --shared runs')
    .option('--permits <count>', 'let at most this many runs hold it at once', (text) =>
      integer(1, 1, 1_000_000)(text, '--permits'),
    )
    .addOption(once.conflicts(['shared', 'permits']))
    .option('--key <key>', 'with --once: remember this key, such as the date, in place of the name', readKey)
    .option('--label <text>', 'shown by status with this run', valueFor('--label'))
    .addOption(namespace())
    .addOption(grace.default(5000, '5s'))
    .addHelpText(
      'after',
      "\nExit status: the command's, or 75 busy, 76 lost, 69 backend unavailable, 64 usage,\n126 cannot be run, 127 not found. Durations look like 500ms, 10s, 5m, 2h or 7d.",
    )
    .action((name: string, options, { args: names }: Command) => {
      if (names.length > 1 || toRun.length === 0) throw badRun();
      return run(name, toRun, options);
    });

  dataCommand('status [prefix]', 'list locks with their holders and waiters', 'status order: --watch')
    .option('--watch', 'refresh every second')
    .addOption(namespace())
    .action(status);

  dataCommand('release <name>', 'take a lock away from its holder', 'release order:1001 --yes')
    .option('-y, --yes', 'do not ask first')
    .addOption(namespace())
    .action(release);

  dataCommand('marks [prefix]', 'list the done-marks that --once and runOnce left', 'marks backup --clear')
    .option('--clear', 'remove those listed, so that the work can run again')
    .option('-y, --yes', 'do not ask first')
    .addOption(namespace())
    .action(marks);

  dataCommand('forget <name>', 'remove one done-mark', 'forget backup --key 2026-01-31')
    .option('--key <key>', 'the key that the run had', readKey)
    .addOption(namespace())
    .action(forget);

  dataCommand(
    'schema [dialect]',
    'print the SQL for postgres, mysql, mariadb or sqlite',
    'schema postgres | psql app',
  )
    .option(
      '--schema <name>',
      'PostgreSQL: the schema of the tables (default: as for the URL)',
      valueFor('--schema'),
    )
    .option('--fence', 'only the table that fence() needs')
    .action(schema);

  // These three are loaded on demand, since they bring in the conformance package.
  dataCommand(
    'compare [url...]',
    "show every backend's guarantees, and measure those given (never ANYLOCK_URL)",
    'compare redis://cache postgres://db/app --html report.html',
  )
    .option('--html <file>', 'also write a self-contained page', valueFor('--html'))
    .action(async (urls: string[], options) =>
      (await import('./compare/compare.js')).compare([...typedUrl(), ...urls], options),
    );

  dataCommand(
    'verify [url]',
    "check a backend's settings, and stress it, before going live",
    'verify redis://cache --duration 30s',
  )
    .addOption(duration('--duration', 'length of the stress run', 1000, 3_600_000).default(15_000, '15s'))
    .action(async (url, options) => (await import('./verify.js')).verify(url, options));

  dataCommand(
    'demo [url]',
    'run a flash sale without a lock and with one (default: on SQLite, never ANYLOCK_URL)',
    'demo redis://127.0.0.1:6379',
  ).action(async (url, options) => (await import('./demo/demo.js')).demo(url ?? typedUrl()[0], options));

  await program.parseAsync(args.slice(0, end), { from: 'user' });
}
