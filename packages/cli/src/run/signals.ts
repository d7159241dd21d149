/** Requests to stop. They also end the wait for the lock. */
export const STOPPING: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];
export const FORWARDED: NodeJS.Signals[] = [...STOPPING, 'SIGUSR1', 'SIGUSR2', 'SIGALRM', 'SIGWINCH'];

/** Node forgets at its start which signals were ignored. Most shells leave the program that they ran in `$_`. */
export const UNDER_NOHUP = /(^|\/)nohup$/.test(process.env._ ?? '');

/** Returns whether any of the groups still has a process. */
export function signalGroups(groups: number[], signal: NodeJS.Signals | 0): boolean {
  const reached = groups.filter((group) => {
    try {
      return process.kill(-group, signal);
    } catch (error) {
      return (error as NodeJS.ErrnoException).code !== 'ESRCH';
    }
  });
  return reached.length > 0;
}
