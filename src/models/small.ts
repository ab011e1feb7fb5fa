const size = /(?<![a-z\d.])(?:(\d+(?:\.\d+)?)b|(\d{2,3})m)(?![a-z\d])/i;
/** A cloud's zone, such as `us-east-1b`, `ap-southeast-2b` or `eastus-1b`. */
const zone = /(north|south|east|west|central|zone|region|(?<![a-z])az)(us|europe|asia)?\d?[-_]\d[a-z](?![a-z\d])/gi;
/** These publish no sizes, so whatever follows in the name belongs to a deployment. */
const hostedFamily = /(?<![a-z\d])(gpt-?[3-9]|o[1-9](?![a-z\d])|claude|gemini|grok|mistral-(large|medium)).*/i;

/** Whether a name such as `llama3.2:3b` or `SmolLM2-135M` gives fewer than four billion parameters. */
export function soundsSmall(name: string): boolean {
  const [, billions, millions] = size.exec(name.replace(zone, "").replace(hostedFamily, "")) ?? [];
  return millions !== undefined || Number(billions) < 4;
}
