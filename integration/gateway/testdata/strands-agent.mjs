// An agent on the Strands SDK with one tool, and no setting for a proxy, a certificate or credentials.
import { execFileSync } from 'node:child_process';
import { Agent, BedrockModel, tool } from '@strands-agents/sdk';
import { z } from 'zod';

const shell = tool({
  name: 'shell',
  description: 'Runs a command.',
  inputSchema: z.object({ command: z.string() }),
  callback: ({ command }) => execFileSync('bash', ['-c', command], { encoding: 'utf8' }),
});
const model = new BedrockModel({ modelId: 'mock.model-v1:0' });
console.log(String(await new Agent({ model, tools: [shell], printer: false }).invoke('go')));
