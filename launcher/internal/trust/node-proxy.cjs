// Node's fetch before 22.21, its http2 module and many SDKs ignore HTTPS_PROXY, and in a box they would
// reach nothing. This sends each of their TCP connections to the gateway, behind a CONNECT.
'use strict';

if (process.env.HTTPS_PROXY) {
  const { Socket } = require('node:net');
  const gateway = process.env.HTTPS_PROXY;
  const direct = Socket.prototype.connect;
  const insideBox = /^((.+\.)?localhost\.?|(::ffff:)?127(\.\d+){3}|0\.0\.0\.0|::1?)$/i;

  Socket.prototype.connect = function connect(...args) {
    // Node passes [options, listener] to itself; programs pass options, or a port and a host.
    const given = Array.isArray(args[0]) ? args[0] : args;
    const options = typeof given[0] === 'object' ? given[0] : { port: given[0], host: given[1] };
    const { host, port, path } = options ?? {};
    if (path || typeof host !== 'string' || !/^[\w.:-]+$/.test(host) || insideBox.test(host) || !(port > 0)) {
      return direct.apply(this, args);
    }
    const proxy = new URL(gateway);
    const target = `${host.includes(':') ? `[${host}]` : host}:${Number(port)}`;
    const password = Buffer.from(`${proxy.username}:${proxy.password}`).toString('base64');
    // On a TLS socket, only the descriptor lets plain text go ahead of the handshake, and nothing can
    // take a reply back out. So the gateway is asked to send none.
    this.prependOnceListener('connect', () => {
      try {
        require('node:fs').writeSync(this._handle.fd, `CONNECT ${target} HTTP/1.1\r\nHost: ${target}\r\n` +
          `Proxy-Authorization: Basic ${password}\r\nX-Boxwood-Connect: quiet\r\n\r\n`);
      } catch (error) {
        this.destroy(error);
      }
    });
    const redirected = { ...options, host: proxy.hostname, port: Number(proxy.port), family: 4 };
    return direct.call(this, redirected, given.find((arg) => typeof arg === 'function'));
  };
}
