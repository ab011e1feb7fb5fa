/** A made-up year of one person's chats. A language model wrote and labelled these. */
export interface Year {
  /** By when each began. */
  chats: Record<string, string>;
  askedAt: string;
  requests: Request[];
  /** Each must be in the standing part of every context. */
  rules: RegExp[];
  /** No line may match one of these, unless it also says that the thing has `ended`. */
  stale: RegExp[];
  ended: RegExp;
  /** Nothing may match this. */
  forgotten: RegExp;
}

export interface Request {
  /** A message, or a conversation that the user begins. */
  says: string | string[];
  needs: RegExp[];
  /** It asks about the past, so stale lines are in order. */
  past?: true;
}
