import { ChromaClient } from "chromadb";
import { hashEmbedder } from "../../src/testing/index.ts";
import { needs } from "../support/needs.ts";

export const chromaUrl = needs("INGAT_TEST_CHROMA", "Run `source .ci/steps/chroma.sh` to install and start ChromaDB.");

export function chromaClient(url = chromaUrl) {
  const { hostname, port } = new URL(url);
  return new ChromaClient({ host: hostname, port: Number(port), ssl: false });
}

/** The text of every record in the server's collections whose name holds `name`. */
export async function chromaTexts(name) {
  const client = chromaClient();
  const texts = [];
  for (const collection of await client.listCollections({ limit: 10_000 })) {
    if (collection.name.includes(name)) texts.push(...(await collection.get()).documents);
  }
  return texts;
}

/** Notes each document text that it embeds, and fails while `down`. */
export function watchedEmbedder(options) {
  const inner = hashEmbedder(options);
  const watched = {
    ...inner,
    texts: [],
    down: false,
    async embed(texts, call) {
      if (watched.down) throw new Error("It is down.");
      if (call.purpose === "document") watched.texts.push(...texts);
      return inner.embed(texts, call);
    },
  };
  return watched;
}

export const handbook = `# Handbook

Welcome to the shop.

## Returns

Unopened parcels can be sent back within thirty days.

## Shipping

### Abroad

Couriers deliver to Indonesia in nine days.
`;
