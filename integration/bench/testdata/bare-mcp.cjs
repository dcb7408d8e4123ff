// An MCP client and server that do no more than JSON.parse and JSON.stringify.
//   node bare-mcp.cjs serve
//   node bare-mcp.cjs serve-https CERTIFICATE KEY  prints its port, and ends with its input
//   node bare-mcp.cjs time CALLS BYTES text|base64 URL|COMMAND...  prints a call's median nanoseconds
'use strict';
const [role, calls, bytes, kind, target, ...args] = process.argv.slice(2);

const LINES = { text: 'func main() { fmt.Println("a line of some file, as tools return them") }\n', base64: 'iVBORw0KGgoAAAANSUhEUg' };

function onFrames(stream, handle) {
  let parts = [];
  stream.on('data', (chunk) => {
    for (let end; (end = chunk.indexOf(10)) >= 0; chunk = chunk.subarray(end + 1), parts = []) {
      handle(JSON.parse(Buffer.concat([...parts, chunk.subarray(0, end)])));
    }
    parts.push(chunk);
  });
}

function answer({ id, method, params }) {
  const line = LINES[params?.arguments?.kind];
  const size = params?.arguments?.bytes;
  const result = method === 'tools/list' ? { tools: [{ name: 'big', inputSchema: { type: 'object' } }] } :
    { content: [{ type: 'text', text: line.repeat(size / line.length + 1).slice(0, size) }] };
  return `${JSON.stringify({ jsonrpc: '2.0', id, result })}\n`;
}

function connect() {
  if (target.includes('://')) {
    return async (body) => (await fetch(target, { method: 'POST', headers: { 'content-type': 'application/json' }, body })).json();
  }
  const server = require('node:child_process').spawn(target, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  let answered;
  onFrames(server.stdout, (frame) => answered(frame));
  return (body) => new Promise((resolve) => {
    answered = resolve;
    server.stdin.write(`${body}\n`);
  });
}

async function time() {
  const send = connect();
  const times = [];
  for (let id = 0; id < calls; id++) {
    const start = process.hrtime.bigint();
    const reply = await send(JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params: { name: 'big', arguments: { bytes: +bytes, kind } } }));
    if (reply.result?.content[0].text.length !== +bytes) throw new Error(JSON.stringify(reply).slice(0, 500));
    times.push(Number(process.hrtime.bigint() - start));
  }
  console.log(times.sort((a, b) => a - b)[calls >> 1]);
  process.exit();
}

if (role === 'time') {
  time();
} else if (role === 'serve') {
  onFrames(process.stdin, (frame) => process.stdout.write(answer(frame)));
} else {
  const [cert, key] = process.argv.slice(3).map((file) => require('node:fs').readFileSync(file));
  const server = require('node:https').createServer({ cert, key }, async (request, response) => {
    response.setHeader('content-type', 'application/json').end(answer(await require('node:stream/consumers').json(request)));
  }).listen(0, '127.0.0.1', () => console.log(`${server.address().port}\nlistening`));
  process.stdin.resume().on('end', () => process.exit());
}
