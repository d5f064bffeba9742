// The suite's mock servers name no address, and so would listen on every interface. Giving
// `listen` a host makes it asynchronous, which they do not expect, so the default is changed below.
const { Server } = require("node:net");

const listen = Server.prototype._listen2;
Server.prototype._listen2 = function (address, port, addressType, ...rest) {
  return address
    ? listen.call(this, address, port, addressType, ...rest)
    : listen.call(this, "127.0.0.1", port, 4, ...rest);
};
