// The source and the generated code. Like each pane, drawing one gives a function that lights it.

const CHUNK = 50;
const KEYWORDS = new Set(`auto bool break case char const continue default do double else enum
  extern float for goto if inline int long register restrict return short signed sizeof static
  struct switch typedef union unsigned void volatile while`.split(/\s+/));
const WORD = /^(caw_)?(async|await|generator|yield(_from|_recv)?|defer|(await_)?foreach)$/;
const TOKEN = /\/\/.*|\/\*.*?(\*\/|$)|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|\w+->\w{1,24}\b|[\p{L}\p{N}_$]+/gu;

function classOfToken(token, isGenerated) {
  if (token[0] === "/") return "comment";
  if (/^["'\d]/.test(token)) return "literal";
  if (token.includes("->")) return "access";
  if (KEYWORDS.has(token)) return "keyword";
  if (!isGenerated) return WORD.test(token) ? "word" : "";
  if (/^caw_resume\d+$/.test(token)) return "word";
  return /^(CAW__|caw__|caw_(cx|status|state|self|frame)$)/.test(token) ? "ours" : "";
}

// `lexer.inComment` carries a block comment from one line to the next.
function colour(text, lexer) {
  const parts = [];
  let done = 0;
  if (lexer.inComment) {
    lexer.inComment = !text.includes("*/");
    done = lexer.inComment ? text.length : text.indexOf("*/") + 2;
    parts.push(html("span", {class: "comment"}, text.slice(0, done)));
  }
  TOKEN.lastIndex = done;
  for (let match; (match = TOKEN.exec(text));) {
    const kind = classOfToken(match[0], lexer.isGenerated);
    if (!kind) continue;
    parts.push(text.slice(done, match.index), html("span", {class: kind}, match[0]));
    done = TOKEN.lastIndex;
    lexer.inComment = match[0].startsWith("/*") && !match[1];
  }
  return [...parts, text.slice(done)];
}

// Generated code nests deeply, so its indentation is drawn at half the width.
function drawText(text, lexer) {
  const indent = text.search(/\S|$/), isHalved = lexer.isGenerated;
  return html("span", {class: "text", style: `--hang: ${Math.min(isHalved ? indent / 2 : indent, 24) + 3}ch`},
    html("span", {class: isHalved ? "indent" : ""}, text.slice(0, indent)), colour(text.slice(indent), lexer));
}

// The number that a compiler gives to a row of the file.
const lineOfRow = ({source}, row) => source[row - source[0][0]]?.[2] ?? row;

function drawLines(coroutine, box, lines, type, marksOf) {
  const lexer = {isGenerated: type === "code", inComment: false};
  const elements = lines.map(([row, text], index) => html("div",
    {class: "line", id: `${box.id}-${index}`, role: "option", "data-row": row,
     onclick: () => select({type, index})},
    html("span", {class: "number"}, row ? lineOfRow(coroutine, row) : ""),
    drawText(text, lexer),
    marksOf(row)));
  // The browser lays out only those chunks of a long listing that are in sight.
  const chunks = [];
  for (let i = 0; i < elements.length; i += CHUNK)
    chunks.push(html("div", {role: "none", class: elements.length > 4 * CHUNK ? "chunk" : ""},
                     elements.slice(i, i + CHUNK)));
  box.replaceChildren(...chunks);
  return (view, isLit, isLandmark) => {
    elements.forEach((element, index) => {
      const isChosen = view.type === type && view.index === index;
      element.classList.toggle("lit", isChosen || isLit(...lines[index]));
      choose(box, element, isChosen);
    });
    const target = view.type === type ? elements[view.index] : elements.find((element, index) =>
      element.classList.contains("lit") && isLandmark(...lines[index]));
    return () => {
      // The chunks around it get their true heights first, or it would move once it was in sight.
      const at = chunks.indexOf(target?.parentNode);
      for (const chunk of at < 0 ? [] : chunks.slice(Math.max(at - 1, 0), at + 2)) chunk.className = "";
      reveal(box, target);
    };
  };
}

function drawSource(coroutine) {
  const statesAt = new Map();
  for (const state of coroutine.states)
    statesAt.set(state.row, [...statesAt.get(state.row) ?? [], state]);
  const light = drawLines(coroutine, byId("source"), coroutine.source, "source", row =>
    statesAt.has(row) ? html("span", {class: "marks"}, statesAt.get(row).map(badge)) : "");
  return view => light(view, row => view.rows.has(row), () => true);
}

// The third part of a generated line, if it has one, says which state and fields it belongs to.
function drawCode(coroutine) {
  const light = drawLines(coroutine, byId("code"), coroutine.code, "code", () => "");
  return view => {
    const isLit = (row, text, {state, fields = []} = {}) =>
      view.field ? fields.includes(view.index)
      : view.state ? state === view.state.id
      : view.type === "code" && view.states.size ? view.states.has(state)
      : view.rows.has(row) || view.states.has(state);
    return light(view, isLit, (row, text, {resumes} = {}) => !view.state || resumes);
  };
}
