const { LiveClaim } = require('../../../core/dist/engine/claim.js');

// The real engine, but trusting each lease for three times its length.
LiveClaim.prototype.extendLease = function ({ from, ttl }) {
  this.deadline = from + ttl * 3;
};

exports.connect = require('../../../connect').connect;
