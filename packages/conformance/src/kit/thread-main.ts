import { getEnvironmentData } from 'node:worker_threads';
import { Link } from './link.js';
import { skewClock } from './skew.js';
import { PREPARATION, type Preparation } from './threads.js';

const { skew, proxy } = getEnvironmentData(PREPARATION) as Preparation;
if (skew) skewClock(skew);
if (proxy) Link.serve();
