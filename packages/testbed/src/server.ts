import { spawnSync } from 'node:child_process';

export interface Server {
  readonly url: string;
  stop(): Promise<void>;
}

/** Local server programs that a test may break. */
export interface Topology extends Server {
  /**
   * Each strikes, and resolves once the topology is whole again, so that they can follow in any order. None
   * goes beyond what the backend guarantees to survive. One that lasts, such as a freeze, does so for `length`
   * ms, by default a little over a ttl of 2 s.
   */
  readonly faults: Record<string, (length?: number) => Promise<void>>;
}

export interface Image {
  readonly name: string;
  readonly port: number;
  readonly command?: string[];
  readonly environment?: Record<string, string>;
  /** What it prints when it is ready, and how often, if a set-up run prints the same. */
  readonly readyLog: RegExp;
  readonly readyTimes?: number;
  url(address: string): string;
}

let isLocalOnly = false;

/** From now on, each plain server is a child of this process. */
export function onlyLocalServers(): void {
  isLocalOnly = true;
}

/** One plain server: the one that `variable` names, or a container where Docker runs, or a local program. */
export async function startServer(
  variable: string,
  image: Image,
  local: () => Promise<Server>,
): Promise<Server> {
  if (isLocalOnly) return local();
  const url = process.env[variable];
  if (url) return { url, stop: async () => {} };
  return hasDocker() ? startContainer(image) : local();
}

export function hasDocker(): boolean {
  return spawnSync('docker', ['info'], { timeout: 10_000 }).status === 0;
}

export async function startContainer(image: Image): Promise<Server> {
  const { GenericContainer, Wait }: typeof import('testcontainers') = require('testcontainers');
  class LoopbackContainer extends GenericContainer {
    protected override async beforeContainerCreated(): Promise<void> {
      this.hostConfig.PortBindings = { [`${image.port}/tcp`]: [{ HostIp: '127.0.0.1', HostPort: '0' }] };
    }
  }
  const container = new LoopbackContainer(image.name)
    .withExposedPorts(image.port)
    .withEnvironment(image.environment ?? {})
    .withWaitStrategy(Wait.forLogMessage(image.readyLog, image.readyTimes));
  if (image.command) container.withCommand(image.command);
  const started = await container.start();
  return {
    url: image.url(`127.0.0.1:${started.getMappedPort(image.port)}`),
    stop: async () => void (await started.stop()),
  };
}
