import { IngatError, messageOf } from "../core/errors.ts";
import type { DocumentFormat } from "./document.ts";

interface Extracted {
  text: string;
  format: DocumentFormat;
  /** What the text lacks. */
  note?: string;
}

/** The text of a PDF or a Word file, or undefined for any other. Their readers are optional, and load on first use. */
export async function extractText(bytes: Buffer): Promise<Extracted | undefined> {
  const opening = bytes.toString("latin1", 0, 5);
  if (opening === "%PDF-") return readAs("a PDF", () => fromPdf(bytes));
  if (opening.startsWith("PK\x03\x04")) return readAs("a Word file (.docx)", () => fromDocx(bytes));
  return undefined;
}

async function readAs(kind: string, read: () => Promise<Extracted>): Promise<Extracted> {
  try {
    return await read();
  } catch (cause) {
    if (cause instanceof IngatError) throw cause;
    throw new IngatError("invalid_input", `This is not text, and cannot be read as ${kind}: ${messageOf(cause)}`, {
      cause,
    });
  }
}

function missing(kind: string, install: string) {
  return (cause: NodeJS.ErrnoException): never => {
    if (cause.code !== "ERR_MODULE_NOT_FOUND") throw cause;
    throw new IngatError("missing_dependency", `To read ${kind}, run \`npm install ${install}\`.`, { cause });
  };
}

async function fromPdf(bytes: Buffer): Promise<Extracted> {
  // Later versions need Node 22.
  const unpdf = await import("unpdf").catch(missing("PDF files", "unpdf@1.7"));
  const pdf = await unpdf.getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  const { text: pages } = await unpdf.extractText(pdf).finally(() => pdf.loadingTask.destroy());
  const blank = pages.filter((page) => page.trim() === "").length;
  if (blank === pages.length) throw new IngatError("invalid_input", "The PDF has no text. A scan needs OCR first.");
  const note = blank > 0 ? `${blank} of its ${pages.length} pages have no text. A scan needs OCR first.` : undefined;
  return { text: pages.join("\n\n"), format: "text", note };
}

/** As HTML, which keeps the headings, lists and tables that passages are cut by. */
async function fromDocx(buffer: Buffer): Promise<Extracted> {
  const { default: mammoth } = await import("mammoth").catch(missing("Word files", "mammoth"));
  const convertImage = mammoth.images.imgElement(async () => ({ src: "" }));
  const { value } = await mammoth.convertToHtml({ buffer }, { convertImage, externalFileAccess: false });
  if (!value) throw new IngatError("invalid_input", "The Word file has no text.");
  return { text: value, format: "html" };
}
