// One replica of a job that ticks every second, with a clock that is `skew` ms off. A run lasts until the test says.
const { connect } = require('../../connect/dist/index.js');
const { schedule } = require('../dist/index.js');

const [url, skew] = process.argv.slice(2);
const { now } = Date;
Date.now = () => now() + Number(skew);

const tell = (event, tick, detail) => process.send({ event, tick: tick.getTime(), ...detail });

async function job({ tick, token }) {
  tell('start', tick, { token });
  await new Promise((resolve) => process.once('message', resolve));
}

connect(url).then((locks) => {
  schedule(locks, 'report', '* * * * * *', job, {
    onError: (error, { tick }) => tell('error', tick, { code: error.code }),
    onSkip: ({ tick, reason }) => tell(reason, tick),
  });
  tell('ready', new Date(Date.now()));
});
process.on('disconnect', () => process.exit());
