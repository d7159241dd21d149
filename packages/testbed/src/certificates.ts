import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { program } from './programs.js';
import { scratchFolder } from './scratch.js';

/** Paths of PEM files. */
export interface Certificates {
  readonly ca: string;
  /** By default for `localhost` and 127.0.0.1, as a server or a client. */
  readonly cert: string;
  readonly key: string;
}

export function makeCertificates(names = 'DNS:localhost,IP:127.0.0.1'): Certificates {
  const folder = scratchFolder('tls');
  chmodSync(folder, 0o755);
  const request = (args: string): void => {
    const common = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2';
    execFileSync(program('openssl'), `${common} ${args}`.split(' '), { cwd: folder, stdio: 'pipe' });
  };
  request('-subj /CN=anylock-test-ca -keyout ca.key -out ca.pem');
  request(
    '-subj /CN=localhost -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key ' +
      `-addext subjectAltName=${names} -addext basicConstraints=CA:FALSE`,
  );
  return { ca: join(folder, 'ca.pem'), cert: join(folder, 'cert.pem'), key: join(folder, 'key.pem') };
}
