import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../cli/support.ts";
import { zipOf } from "../transfer/support.ts";

const pdfOf = (drawing) => `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>> endobj
4 0 obj <</Length ${drawing.length}>> stream
${drawing}
endstream endobj
5 0 obj <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> endobj
trailer <</Root 1 0 R>>`;

const paragraph = (text, style = "") => `<w:p><w:pPr>${style}</w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;
const docx = () =>
  zipOf({
    "word/document.xml": `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>
      ${paragraph("Leave", '<w:pStyle w:val="Heading1"/>')}${paragraph("Parents get &lt;sixteen&gt; weeks.")}
    </w:body></w:document>`,
  });

test("docs add reads PDF and Word files, and names every file that it does not add", async () => {
  const { ingat, json, file, folder } = workspace();
  mkdirSync(join(folder, "book"));
  file("book/returns.pdf", pdfOf("BT /F1 12 Tf 50 700 Td (Parcels go back within thirty days.) Tj ET"));
  file("book/leave.docx", await docx());
  file("book/scan.pdf", pdfOf("0 0 9 9 re f"));
  for (const name of ["prices.xlsx", ".draft.md"]) file(`book/${name}`, "x");

  const { code, stdout, stderr } = await ingat(["docs", "add", join(folder, "book")]);
  expect([code, stdout]).toEqual([2, expect.stringContaining("2 documents")]);
  expect(stderr.trim().split("\n")).toEqual([
    expect.stringMatching(/Skipped .*\.draft\.md\. It is hidden/),
    expect.stringMatching(/Skipped .*prices\.xlsx/),
    expect.stringMatching(/scan\.pdf was not added.*OCR/),
  ]);
  const search = (query) => json(["search", query, "--collections", "docs"]);
  expect(await search("parcels")).toMatchObject([{ text: "Parcels go back within thirty days." }]);
  expect(await search("parents")).toMatchObject([{ heading: "Leave", text: "Parents get <sixteen> weeks." }]);
});
