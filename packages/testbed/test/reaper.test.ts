import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { until } from '@anylock/conformance';
import { expect, test } from 'vitest';

function listening(port) {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect').then(
    () => !!socket.destroy(),
    () => false,
  );
}

test.concurrent.each(['SIGINT', 'SIGKILL'])(
  'servers and folders do not outlive a run that gets %s',
  async (signal) => {
    const script = `
    const testbed = require(process.argv[1]);
    testbed.redisTopologies.redis().then(({ url }) => console.log(JSON.stringify([url, testbed.scratchFolder('x')])));`;
    const run = spawn(process.execPath, ['-e', script, `${import.meta.dirname}/..`], { detached: true });
    const [url, folder] = JSON.parse((await once(run.stdout, 'data'))[0]);
    const { port } = new URL(url);
    expect([await listening(port), existsSync(folder)]).toEqual([true, true]);
    // To the whole group, as a terminal sends Ctrl-C.
    process.kill(-run.pid, signal);
    await until('all is gone', async () => !(await listening(port)) && !existsSync(folder));
  },
);
