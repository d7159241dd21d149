import { onlyLocalServers, type Server } from '@anylock/testbed';
import { STARTABLE, type Startable } from './backends.js';
import { atDistance, type Distant } from './distance.js';

let server: Server;
let distant: Distant | undefined;

/** A server and its proxy under one process, so that their processor time can be told from that of others. */
export const siteJobs = {
  /** Gives the URL. */
  async startSite(title: string, roundTrip: number): Promise<string> {
    const backend = Object.values(STARTABLE).find((each) => each.title === title) as Startable;
    onlyLocalServers();
    server = await backend.start();
    distant = backend.isFile ? undefined : await atDistance(server.url, roundTrip / 2);
    return distant?.url ?? server.url;
  },

  siteBytes: async (): Promise<number> => distant?.bytes() ?? NaN,

  async stopSite(): Promise<void> {
    await distant?.[Symbol.asyncDispose]();
    await server.stop();
  },
};
