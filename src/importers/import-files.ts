import { IngatError, throwIfAborted } from "../core/errors.ts";
import { openText, type TextFile } from "./decode.ts";
import { type InputFile, Inputs } from "./files.ts";
import { slackName } from "./formats/slack.ts";
import { Dates } from "./reading/dates.ts";
import { UnknownFormat } from "./reading/fields.ts";
import { objectIn, textIn } from "./reading/loose.ts";
import { SecondUser } from "./reading/owners.ts";
import { Reading } from "./reading/reading.ts";
import { type Destination, type ImportReport, importOptionsShape, type Piece, type Settings } from "./reading/types.ts";
import { peekHost, recognise } from "./recognise.ts";
import { readRows } from "./rows.ts";
import { sendPieces } from "./send.ts";

interface Checked {
  input: InputFile;
  text: TextFile;
  dates: Dates;
}

/** Every file is first read to its end, so that whatever stops an import does so before anything is stored. */
export function importFiles(destination: Destination, paths: string[], settings: Settings): Promise<ImportReport> {
  return withFiles(paths, async (files) => {
    const members = await slackMembers(files, settings);
    const newReading = () => new Reading(settings, destination.exportVersion, members);
    const { checked, broken } = await checkFiles(files, newReading());
    if (checked.length === 0) throw broken[0]?.error ?? nothingToRead(paths, files);

    const reading = newReading();
    const onBytes = progress(
      "Importing",
      checked.map(({ input }) => input),
      settings,
    );
    async function* pieces(): AsyncGenerator<Piece> {
      for (const { file, error } of broken) yield { file, line: 0, problem: error.message };
      for (const each of checked) {
        const file = files.length > 1 ? each.input.name : undefined;
        if (each.text.guess) reading.notes.add(file ? `${file}: ${each.text.guess}` : each.text.guess);
        for await (const piece of piecesOf(each, reading, onBytes)) yield file ? { ...piece, file } : piece;
      }
    }
    const report = await sendPieces(destination, pieces(), settings);
    return {
      ...report,
      ...(checked.length === 1 && { encoding: checked[0]?.text.encoding }),
      notes: [...reading.summary(), ...report.notes],
      files: {
        read: checked.map(({ input }) => input.name),
        skipped: files.flatMap(({ name, skipped }) => (skipped ? { file: name, reason: skipped } : [])),
      },
    };
  });
}

/** Whether any of the files is a coding agent's transcript. */
export function holdsTranscripts(paths: string[]): Promise<boolean> {
  return withFiles(paths, async (files) => {
    const reading = new Reading(importOptionsShape.parse({}));
    for (const input of files) {
      if (input.skipped || !(input.named || input.name.endsWith(".jsonl"))) continue;
      const rows = readRows(await openText(input.open, "utf-8"), input.name, new Dates(), reading);
      // The import itself says what is wrong with a file.
      const { host } = await peekHost(rows).catch(() => ({ host: undefined }));
      await rows.return(undefined);
      if (host) return true;
    }
    return false;
  });
}

async function withFiles<Result>(paths: string[], use: (files: InputFile[]) => Promise<Result>): Promise<Result> {
  const inputs = new Inputs();
  try {
    for (const path of new Set(paths)) await inputs.add(path);
    return await use(inputs.files);
  } finally {
    inputs.close();
  }
}

function piecesOf({ input, text, dates }: Checked, reading: Reading, onBytes: (count: number) => void) {
  return recognise(readRows(text, input.name, dates, reading, onBytes), input.name, dates, reading);
}

/** A fault in a file that was named stops the import. In a folder or an archive it stops only that file. */
async function checkFiles(files: InputFile[], reading: Reading) {
  const { settings } = reading;
  const inputs = files.filter(({ skipped }) => !skipped);
  const onBytes = progress("Checking", inputs, settings);
  const checked: Checked[] = [];
  const broken: { file: string; error: IngatError }[] = [];
  for (const input of inputs) {
    throwIfAborted(settings.signal);
    try {
      const file = { input, text: await openText(input.open, settings.encoding), dates: new Dates(settings) };
      await file.dates.survey(async () => {
        for await (const _ of piecesOf(file, reading, onBytes));
      });
      checked.push(file);
    } catch (error) {
      if (!(error instanceof IngatError) || error.code === "aborted") throw error;
      const isAlone = input.named && files.length === 1;
      const fault = isAlone ? error : new IngatError(error.code, `${input.name}: ${error.message}`, { cause: error });
      if (input.named || error instanceof SecondUser) throw fault;
      if (error instanceof UnknownFormat) input.skipped = error.found;
      else broken.push({ file: input.name, error: inputs.length > 1 ? error : fault });
    }
  }
  return { checked, broken };
}

/** Slack's messages name people by id, and its list of members is a file of its own. */
async function slackMembers(files: InputFile[], settings: Settings): Promise<Map<string, string>> {
  const members = new Map<string, string>();
  for (const input of files.filter(({ name, skipped }) => !skipped && /(^|\/)(org_)?users\.json$/.test(name))) {
    const text = await openText(input.open, settings.encoding);
    for await (const row of readRows(text, input.name, new Dates(), new Reading(settings))) {
      const member = objectIn("value" in row && row.value);
      const [id = "", name] = [textIn(member.id), slackName(member)];
      if (!/^[UWB][A-Z\d]+$/.test(id) || !name) continue;
      members.set(id, name);
      input.skipped = "It gave the speakers their names.";
    }
  }
  return members;
}

function nothingToRead(paths: string[], files: InputFile[]): IngatError {
  const reasons = files.slice(0, 3).map(({ name, skipped }) => ` ${name}: ${skipped}`);
  return new UnknownFormat(`There is nothing to import in ${paths.join(", ")}.${reasons.join("")}`);
}

function progress(task: string, inputs: InputFile[], { onProgress }: Settings): (count: number) => void {
  const total = inputs.reduce((sum, { size }) => sum + size, 0);
  let done = 0;
  return (count) => {
    done += count;
    onProgress?.({ task, done, total, unit: "bytes" });
  };
}
