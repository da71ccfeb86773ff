type Options = readonly { label: string }[];

export const describeQuestion = (question: string, options: Options = []): string =>
  options.length ? `${question} (${options.map(({ label }) => label).join(" / ")})` : question;

/** OpenCode 2 puts its questions as the fields of a form. */
export const describeForm = (form: {
  title: string;
  fields: readonly { title?: string; description?: string; options?: Options }[];
}): string =>
  form.fields
    .map(({ title, description, options }) => describeQuestion(description ?? title ?? form.title, options))
    .join(" ");
