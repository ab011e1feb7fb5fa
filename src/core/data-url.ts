/** Shorter ones cost little, and may be what a message is about. */
const dataUrl =
  /\bdata:([\w.+-]{1,40}\\?\/[\w.+-]{1,80})?(?:;[\w.+-]{1,40}=[\w.+-]{1,80}){0,4};base64,(?=[\w+/%=\\-]{64})/gi;
/** Mail and PEM tools wrap base64 in full lines of 64 or 76 characters. */
const payload = /[\w+/%=-]+|\\\/|\r?\n(?=[\w+/=]{60})/y;

/** Where a text holds files as data URLs, each with the placeholder that stands for it, such as `[image/png]`. */
export function dataUrlSpans(text: string): { start: number; end: number; placeholder: string }[] {
  const spans = [];
  dataUrl.lastIndex = 0;
  for (let match = dataUrl.exec(text); match; match = dataUrl.exec(text)) {
    payload.lastIndex = dataUrl.lastIndex;
    while (payload.test(text)) dataUrl.lastIndex = payload.lastIndex;
    spans.push({
      start: match.index,
      end: dataUrl.lastIndex,
      placeholder: `[${match[1]?.replace("\\", "") ?? "file"}]`,
    });
  }
  return spans;
}

export function withPlaceholders(text: string): string {
  return dataUrlSpans(text).reduceRight(
    (rest, { start, end, placeholder }) => rest.slice(0, start) + placeholder + rest.slice(end),
    text,
  );
}
