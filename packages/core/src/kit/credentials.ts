import { CredentialsFailure, invalid, LockError, messageOf } from '../util/errors.js';
import { show } from '../util/values.js';

export interface Credentials {
  /** Default: the URL's. */
  readonly username?: string;
  readonly password: string;
}

export type CredentialSource = () => Promise<Credentials>;

/**
 * Reads the `credentials` option. An adapter calls the result for each new connection, inside its time limit for
 * connecting. A failure is retried, but is no outage: nothing is known of the server.
 */
export function readCredentials(source: unknown, label: string): CredentialSource | undefined {
  if (source === undefined) return undefined;
  if (typeof source !== 'function') {
    const found = typeof source === 'string' ? 'text' : show(source);
    throw invalid(`${label} must be a function that returns { username, password }, not ${found}.`);
  }
  return async () => {
    let given: Partial<Record<keyof Credentials, unknown>> | undefined;
    try {
      given = await source();
    } catch (error) {
      // On a worker thread, the main thread has put it into these words already.
      if (error instanceof LockError) throw error;
      const lead = `The ${label} function failed: `;
      throw new CredentialsFailure(lead + messageOf(error).replace(lead, ''));
    }
    const { username, password } = given ?? {};
    if (typeof password !== 'string' || (username !== undefined && typeof username !== 'string'))
      throw invalid(
        `The ${label} function must return { username, password } as text; username is optional.`,
      );
    return { username, password };
  };
}
