// Finding the documents that hold some words. The page has no stemmer: it has each term's written
// forms, so any form that occurs in the collection leads to its term.

const LETTER = String.raw`\p{L}\p{N}\p{M}`;
// The tokenizer cuts these scripts into letters and pairs of letters.
const UNSPACED =
  ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"]
    .map((script) => String.raw`\p{sc=${script}}`)
    .join("") + "ー";
const SPACED_LETTER = `(?![${UNSPACED}])[${LETTER}]`;
const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
const RUNS = new RegExp(
  `(?:(?=[${LETTER}])[${UNSPACED}]\\p{M}*)+|(?:(?![${UNSPACED}])[\\x21-\\x7e${LETTER}·׳״\\p{Cf}])+|\\p{So}`,
  "gu",
);
const EDGES = new RegExp(`^[^${LETTER}]+|[^${LETTER}]+$`, "gu");
const PUNCTUATION = /^\p{P}+|[^\P{P}#]+$/gu; // round a word, such as "C++" or "C#"
const LINK = String.raw`['.&·"׳״]|(?<=\p{N}),(?=\p{N})`; // what may stand inside a word
const COMPOUNDS = new RegExp(`[${LETTER}]+(?:(?:-|${LINK})[${LETTER}]+)*[+#]*`, "gu");
const JOINED = new RegExp(`[${LETTER}]+(?:(?:${LINK})[${LETTER}]+)*[+#]*`, "gu");
const PARTS = new RegExp(`[${LETTER}]+`, "gu");
const RESPELT = new RegExp(`[${Object.keys(map.typing.letters).join("")}]`, "gu");
// What `tidy` makes one, and a pattern that ignores case does not.
const WRITTEN_AS = { "'": "['’ʼ]", i: "[iİ]", ı: "[ıI]" };
const MOST_MARKED = 300;

const tidy = (text) =>
  text
    .replace(/[\ufe00-\ufe0f]/g, "")
    .normalize("NFC")
    .replaceAll("İ", "i")
    .toLowerCase()
    .replace(/[’ʼ]/g, "'");

/** Take off what the tokenizer does, such as the "l'" of French. Its patterns end a word in a NUL. */
const without = (affixes, word) =>
  affixes
    .reduce((rest, affix) => rest.replace(new RegExp(affix, "gu"), ""), `${word}\0`)
    .slice(0, -1);

/** Drop what people leave out when they type: accents, vowel points, the dots of "U.K." and so on. */
const loosen = (text) =>
  text
    .replace(RESPELT, (sign) => map.typing.letters[sign])
    .replace(/'s(?=\t|$)|(?<=[א-ת])["״](?=[א-ת])/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\ufe0f\p{Cf}]/gu, "")
    .replace(/\.(?<=(?<![\p{L}\p{N}])\p{L}\.)/gu, "")
    .replace(/[ßςıœ]/g, (letter) => ({ ß: "ss", ς: "σ", ı: "i", œ: "oe" })[letter])
    .normalize("NFC");

class WordIndex {
  /** `words` has a line of forms for each term, and `postings` is laid out by _word_index.py. */
  constructor(words, postings, nDocuments) {
    Object.assign(this, { words, postings, nDocuments });
  }

  /** Do what only a search needs, so that the page opens without it. */
  prepare() {
    if (this.starts) return;
    this.words = tidy(this.words);
    this.exact = `\t${this.words.replaceAll("\n", "\t\n\t")}\t`;
    this.lines = this.words.split("\n");
    this.starts = [0];
    this.postings.forEach((byte, at) => byte || this.starts.push(at + 1));
  }

  /** List the terms whose line in `table` holds `needle`. */
  termsWith(table, needle) {
    const terms = [];
    let [term, end] = [0, table.indexOf("\n")];
    for (let at = table.indexOf(needle); at >= 0; at = table.indexOf(needle, end)) {
      for (; end >= 0 && end < at; term++) end = table.indexOf("\n", end + 1);
      terms.push(term);
      if (end < 0) break;
    }
    return terms;
  }

  /** Give the terms of a word as it is written, or else of words that differ only in accents. */
  lookUp(word, ending = "\t") {
    const terms = this.termsWith(this.exact, `\t${word}${ending}`);
    if (terms.length || !loosen(word)) return terms;
    this.loose ??= loosen(this.exact);
    return this.termsWith(this.loose, `\t${loosen(word)}${ending}`);
  }

  /** Cut a piece of a query into words of the collection, trying ever smaller ones. */
  wordsOf(typed, cuts = [RUNS, PUNCTUATION, COMPOUNDS, JOINED, EDGES, PARTS]) {
    const piece = cuts.includes(COMPOUNDS) ? typed : without(map.typing.affixes, typed);
    const terms = this.lookUp(piece);
    if (terms.length) return [{ word: piece, terms }];
    if (!cuts.length) {
      const letters = HAS_UNSPACED.test(piece) ? piece.match(/\P{M}\p{M}*/gu) : [];
      const pairs = letters.slice(1).map((letter, i) => letters[i] + letter);
      return (pairs.length ? pairs : [piece]).map((word) => ({ word, terms: this.lookUp(word) }));
    }
    const [cut, ...finer] = cuts;
    const smaller = [PUNCTUATION, EDGES].includes(cut)
      ? [piece.replace(cut, "")]
      : (piece.match(cut) ?? []);
    return smaller.filter(Boolean).flatMap((part) => this.wordsOf(part, finer));
  }

  *documentsOf(term) {
    let [row, gap, scale] = [-1, 0, 1];
    for (let at = this.starts[term]; this.postings[at]; at++) {
      gap += (this.postings[at] & 127) * scale;
      scale *= 128;
      if (this.postings[at] < 128) {
        yield (row += gap);
        [gap, scale] = [0, 1];
      }
    }
  }

  /** Find the documents that hold every word. Gives null for a query without a word. */
  search(query) {
    this.prepare();
    const plain = query.normalize("NFC").replace(JOINED, (word) => without(map.typing.cased, word));
    const words = (tidy(plain).match(/\S+/g) ?? []).flatMap((piece) => this.wordsOf(piece));
    if (!words.length) return null;
    const last = words.at(-1);
    if (!last.terms.length && !/\s$/.test(query)) {
      // it may be half typed
      Object.assign(last, { terms: this.lookUp(last.word, ""), begun: true });
    }
    const held = new Uint16Array(this.nDocuments);
    words.forEach(({ terms }, i) => {
      for (const term of terms)
        for (const row of this.documentsOf(term)) if (held[row] === i) held[row]++;
    });
    const forms = words.flatMap(({ terms }) =>
      terms.flatMap((term) => this.lines[term].split("\t")),
    );
    return {
      rows: [...held.keys()].filter((row) => held[row] === words.length),
      missing: words.filter(({ terms }) => !terms.length).map(({ word }) => word),
      begun: last.begun && last.terms.length ? last.word : null,
      forms: [...new Set(forms)],
      pattern: patternOf(forms.slice(0, MOST_MARKED)),
    };
  }
}

/** Make a pattern that finds these forms in a text: whole words, unless the script has no spaces. */
function patternOf(forms) {
  const anyOf = (words) =>
    words
      .sort((a, b) => b.length - a.length)
      .map((word) =>
        word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/['iı]/g, (sign) => WRITTEN_AS[sign]),
      )
      .join("|") || "(?!)";
  const spaced = anyOf(forms.filter((form) => form && !HAS_UNSPACED.test(form)));
  const unspaced = anyOf(forms.filter((form) => HAS_UNSPACED.test(form)));
  // It looks ahead and consumes nothing, because pairs of letters overlap.
  const whole = `(?=${spaced})(?<!${SPACED_LETTER})(?:${spaced})(?!${SPACED_LETTER})`;
  return new RegExp(`(?=(${whole}|${unspaced}))`, "giu");
}

/** Split a text into plain strings and marks. */
function marked(text, pattern) {
  const pieces = [];
  let done = 0;
  for (const { index, 1: form } of pattern ? text.matchAll(pattern) : []) {
    const stop = index + form.length;
    if (index > done || !pieces.length) pieces.push(text.slice(done, index), element("mark"));
    pieces.at(-1).append(text.slice(Math.max(index, done), stop));
    done = Math.max(done, stop);
  }
  return [...pieces, text.slice(done)];
}
