// Uses two real servers through the official SDK. Arguments: the SDK's folder, and the project.
const [sdk, project] = process.argv.slice(2);
const { Client } = await import(`${sdk}/dist/esm/client/index.js`);
const { StdioClientTransport } = await import(`${sdk}/dist/esm/client/stdio.js`);
const { CreateMessageRequestSchema } = await import(`${sdk}/dist/esm/types.js`);

async function connect(command, args) {
  const client = new Client({ name: "test", version: "1" }, { capabilities: { sampling: {} } });
  client.setRequestHandler(CreateMessageRequestSchema, () => ({
    role: "assistant", model: "the-model", content: { type: "text", text: "sampled" },
  }));
  await client.connect(new StdioClientTransport({ command, args, env: process.env }));
  return client;
}

async function call(client, name, args, options) {
  try {
    const result = await client.callTool({ name, arguments: args }, undefined, options);
    console.log(name, JSON.stringify(result.content));
  } catch (error) {
    console.log(name, "error", error.code, error.message);
  }
}

const files = await connect("mcp-server-filesystem", [project]);
await call(files, "write_file", { path: `${project}/made.txt`, content: "made" });
await call(files, "write_file", { path: `${project}/go.lock`, content: "made" });
await call(files, "read_text_file", { path: `${project}/made.txt` });
console.log("lists move_file:", (await files.listTools()).tools.some((tool) => tool.name === "move_file"));
await files.close();

const everything = await connect("mcp-server-everything", []);
await call(everything, "get-sum", { a: 1.5, b: 2 });
await call(everything, "get-sum", { a: 100.5, b: 2 });
await call(everything, "trigger-sampling-request", { prompt: "hi" });
// The SDK drops progress that it reads together with the answer, so a busy machine gets longer operations.
for (let duration = 0.4, heard = false; !heard && duration < 30; duration *= 4) {
  const onprogress = () => { heard = true; console.log("progress"); };
  await call(everything, "trigger-long-running-operation", { duration, steps: 4 }, { onprogress });
}
console.log("prompts:", (await everything.listPrompts()).prompts.length > 0);
console.log("resources:", (await everything.listResources()).resources.length > 0);
await everything.close();
