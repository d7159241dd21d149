import { integer, invalid, readDuration } from '@anylock/core/adapter';
import { Command, Option } from 'commander';
import { compare } from './compare/compare.js';
import { demo } from './demo/demo.js';
import { release } from './release.js';
import { run } from './run/run.js';
import { schema } from './schema.js';
import { status } from './status.js';
import { verify } from './verify.js';

const JSON_HELP = 'print JSON';

/** A bare number is milliseconds, as in the library. Below `leastBare` it was more likely meant as seconds. */
function duration(flag: string, description: string, leastBare: number, max?: number): Option {
  return new Option(`${flag} <duration>`, description).argParser((text) => {
    const ms = readDuration(text, flag, 0, max);
    if (ms > 0 && ms < leastBare && ms === Number(text))
      throw invalid(`${flag} needs a unit: ${ms}s or ${ms}ms?`);
    return ms;
  });
}

/** Without this, the command's own flags would be taken for ours, and an empty $NAME would shift its words. */
function checkSeparator(args: string[], command?: string[]): void {
  const at = args.indexOf('--');
  if (at >= 0 && (command === undefined || command.length === args.length - at - 1)) return;
  throw invalid('Write: anylock run NAME [options] -- COMMAND, with one name before the "--".');
}

export async function runProgram(args: string[]): Promise<void> {
  // Before parsing, or `anylock run NAME node --version` would print our version and succeed.
  if (args[0] === 'run' && args.length > 2) checkSeparator(args);
  const program = new Command('anylock')
    .description('Distributed locks on Redis, ZooKeeper, etcd and SQL.')
    .version(require('../package.json').version)
    .addOption(new Option('--url <url>', 'the backend, such as redis://127.0.0.1:6379').env('ANYLOCK_URL'))
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', '\nExample:\n  anylock run migrate --url postgres://db/app -- npm run migrate')
    .exitOverride()
    .configureOutput({ outputError() {} });

  const command = (usage: string, description: string, example: string): Command =>
    program
      .command(usage)
      .description(description)
      .addHelpText('after', `\nExample:\n  anylock ${example}`)
      .hook('preAction', (_, action) => void action.setOptionValue('url', program.opts().url));

  command(
    'run <name> <command...>',
    'run a command while holding a lock',
    'run backup --once 20h -- ./backup.sh --full',
  )
    .usage('<name> [options] -- <command...>')
    .addOption(duration('--wait', 'how long to wait for the lock (default: 60s; with --once, 0)', 100))
    .option('--shared', 'share the lock with other --shared runs')
    .option('--permits <count>', 'let at most this many runs hold it at once', (text) =>
      integer(1, 1, 1_000_000)(text, '--permits'),
    )
    .addOption(
      duration(
        '--once',
        'skip the run if one is under way, or succeeded within this time',
        Infinity,
      ).conflicts(['shared', 'permits']),
    )
    .addOption(
      duration('--grace', 'time between TERM and KILL when the lock is lost', 100, 86_400_000).default(
        5000,
        '5s',
      ),
    )
    .addHelpText(
      'after',
      "\nExit status: the command's, or 75 busy, 76 lost, 69 backend unavailable, 64 usage,\n126 cannot be run, 127 not found. Durations look like 500ms, 10s, 5m, 2h or 7d.",
    )
    .action((name: string, words: string[], options) => {
      checkSeparator(args, words);
      return run(name, words, options);
    });

  command('status [prefix]', 'list locks with their holders and waiters', 'status order: --watch')
    .option('--watch', 'refresh every second')
    .option('--json', JSON_HELP)
    .action(status);

  command('release <name>', 'take a lock away from its holder', 'release order:1001 --yes')
    .option('-y, --yes', 'do not ask first')
    .option('--json', JSON_HELP)
    .action(release);

  command(
    'schema [dialect]',
    'print the SQL for postgres, mysql, mariadb or sqlite',
    'schema postgres | psql app',
  )
    .option('--json', JSON_HELP)
    .action(schema);

  command(
    'compare [url...]',
    "show every backend's guarantees, and measure those given",
    'compare redis://cache postgres://db/app --html report.html',
  )
    .option('--html <file>', 'also write a self-contained page')
    .option('--json', JSON_HELP)
    // ANYLOCK_URL may name production, so only a URL that was typed is put under load.
    .action((urls: string[], options) =>
      compare(program.getOptionValueSource('url') === 'cli' ? [options.url, ...urls] : urls, options),
    );

  command(
    'verify [url]',
    "check a backend's settings, and stress it, before going live",
    'verify redis://cache --duration 30s',
  )
    .addOption(duration('--duration', 'length of the stress run', 1000, 3_600_000).default(15_000, '15s'))
    .option('--json', JSON_HELP)
    .action(verify);

  command(
    'demo [url]',
    'run a flash sale without a lock and with one (default: on SQLite)',
    'demo redis://127.0.0.1:6379',
  )
    .option('--json', JSON_HELP)
    .action(demo);

  await program.parseAsync(args, { from: 'user' });
}
