// Everything that the page says, in English and Chinese.

const WORDS = {
  newChat: ["New conversation", "新对话"],
  library: ["Library", "文档库"],
  conversations: ["Conversations", "对话记录"],
  untitled: ["Untitled", "未命名"],
  older: ["Show older", "更早的对话"],
  otherLanguage: ["中文", "English"],
  theme: ["Light / dark", "浅色 / 深色"],
  signOut: ["Forget key", "退出"],
  menu: ["Menu", "菜单"],
  collection: ["Collection", "文档集"],
  newCollection: ["New collection", "新建文档集"],
  nameCollection: ["Name it with letters, digits, - and _.", "请命名：可用文字、数字、- 和 _。"],
  question: ["Question", "问题"],
  placeholder: ["Ask about your documents", "就你的文档提问"],
  send: ["Ask", "提问"],
  stop: ["Stop", "停止"],
  stopped: ["Stopped before an answer.", "已停止，没有回答。"],
  welcome: ["Ask your documents", "向你的文档提问"],
  promise: [
    "Every sentence points at the words that support it. If the documents don't say, neither will I.",
    "每一句回答都标明出处。文档里没有的，我会直说不知道。",
  ],
  addDocuments: ["Add documents", "添加文档"],
  dropFirst: ["There are no documents yet. Drop files here, or choose some.", "文档库是空的。请把文件拖放到这里，或点此选择。"],
  emptyLibrary: ["I don't know: the library is empty. Drop files on this page to add them.", "不知道：文档库是空的。把文件拖放到本页即可添加。"],
  suggestion: ["What about {}?", "{}有哪些内容？"],
  conversation: ["Conversation", "对话"],
  deleted: ["This conversation has been deleted.", "这个对话已被删除。"],
  startAnother: ["Start a new one", "开始新对话"],
  deleteCollection: ["Delete collection", "删除文档集"],
  confirmDeleteCollection: ["Delete the empty collection “{}”?", "删除空文档集“{}”？"],
  needsApproval: ["I need your approval to run this:", "需要你批准后才能运行："],
  stoppedTool: [
    "This was stopped after it was decided, so it may have run. Check before you ask again.",
    "这是在作出决定之后停止的，可能已经运行。请先核实，再重新提问。",
  ],
  settle: ["Finish without running it again", "不再运行，结束本轮"],
  emptyNamesake: ["This file is empty, so the one of the same name was kept.", "这个文件是空的，所以保留了原来的同名文件。"],
  rows: ["{} rows", "共 {} 行"],
  copy: ["Copy", "复制"],
  copyAnswer: ["Copy with sources", "连同出处复制"],
  outline: ["Outline", "目录"],
  earlier: ["Earlier", "上一页"],
  later: ["Later", "下一页"],
  toCitation: ["Citation", "回到引文"],
  original: ["Original", "原文件"],
  watched: ["In the watched folder", "来自监视的文件夹"],
  uploaded: ["Uploaded", "已上传"],
  from: ["From {}", "来自 {}"],
  noText: ["No text", "没有文字"],
  noMatch: ["No name matches the filter.", "没有符合筛选条件的名称。"],
  watchedNamesake: [
    "The watched folder has a file of this name. Change that file, or rename this one.",
    "监视的文件夹中已有同名文件。请修改那个文件，或给这个文件改名。",
  ],
  confirmRemoveWatched: [
    "“{}” is in the watched folder, and will come back unless it leaves that folder or is named in .citewiseignore. Remove it for now?",
    "“{}”在监视的文件夹中。除非把它移出该文件夹或写进 .citewiseignore，否则它还会回来。要暂时移除吗？",
  ],
  keyNeeded: ["This server needs a valid key.", "此服务需要有效的密钥。"],
  enterKey: ["Enter a key", "输入密钥"],
  stepsOnly: ["{} steps", "共 {} 步"],
  only: ["Only in {}", "只问：{}"],
  askAll: ["Ask all documents", "改为向全部文档提问"],
  working: ["Working…", "正在查找…"],
  steps: ["{} steps · evidence scored {}", "共 {} 步 · 证据得分 {}"],
  route: ["Read", "理解"],
  retrieve: ["Searched", "检索"],
  grade: ["Scored", "评分"],
  rewrite: ["Rewrote", "改写"],
  survey: ["Surveyed", "通读"],
  plan: ["Planned", "规划"],
  query: ["Queried a table", "查表"],
  try_web: ["Tried the web", "联网"],
  act: ["Ran", "调用"],
  generate: ["Drafted", "起草"],
  verify: ["Checked", "核查"],
  respond: ["Replied", "回复"],
  abstain: ["Declined", "拒答"],
  fail: ["Failed", "失败"],
  found: ["{} new passages for “{}”", "“{1}”，新找到 {0} 个段落"],
  enough: ["{}, enough", "{}，足够"],
  partial: ["{}, for part of the question", "{}，只覆盖部分问题"],
  weak: ["{}, too weak", "{}，不足"],
  supported: ["{} of {} supported by the sources", "{1} 处中 {0} 处有原文支持"],
  draft: ["Draft, not yet checked", "草稿，尚未核查"],
  related: ["Related", "相关内容"],
  nearest: ["Nearest passages", "最接近的段落"],
  approve: ["Approve", "批准"],
  reject: ["Reject", "拒绝"],
  openSource: ["Open source {}: {}", "查看出处 {}：{}"],
  source: ["Source", "出处"],
  close: ["Close", "关闭"],
  page: ["page {}", "第 {} 页"],
  slide: ["slide {}", "第 {} 张幻灯片"],
  row: ["row {}", "第 {} 行"],
  loading: ["Opening…", "正在打开…"],
  changed: ["This file has changed since it was cited.", "引用之后，这个文件已被修改。"],
  removed: ["This file is no longer in the library.", "这个文件已不在文档库中。"],
  asCited: ["As it was cited", "当时引用的原文"],
  choose: ["Choose files", "选择文件"],
  drop: ["or drop them here", "或拖放到这里"],
  formats: [
    "PDF, Office, web pages, e-mail, e-books, Markdown, text and more, up to 200 MB each",
    "支持 PDF、Office、网页、邮件、电子书、Markdown、文本等，每个不超过 200 MB",
  ],
  tooLarge: ["It is over 200 MB; split it.", "文件超过 200 MB，请拆分。"],
  folder: ["Folders cannot be dropped. Choose the files in it.", "不能拖放文件夹，请选择其中的文件。"],
  replace: ["Replace “{}” with this file?", "用这个文件替换“{}”？"],
  filter: ["Filter by name", "按名称筛选"],
  empty: ["No documents here yet.", "这里还没有文档。"],
  more: ["{} more. Filter by name to find one.", "还有 {} 份，请按名称筛选。"],
  waiting: ["Waiting", "排队中"],
  reading: ["Reading", "读取中"],
  ready: ["Ready", "就绪"],
  keywords: ["Keywords ready", "可按关键词检索"],
  failed: ["Not read", "未能读取"],
  passages: ["Passages: {}", "{} 个段落"],
  askThis: ["Ask", "提问"],
  askAbout: ["Ask about {}", "就 {} 提问"],
  remove: ["Remove", "移除"],
  removeNamed: ["Remove {}", "移除 {}"],
  confirmRemove: ["Remove “{}” from the library?", "从文档库中移除“{}”？"],
  confirmDelete: ["Delete the conversation “{}”?", "删除对话“{}”？"],
  key: ["This server needs a key. Enter yours.", "此服务需要密钥，请输入。"],
  wrongKey: ["That key was not accepted. Try again.", "密钥不正确，请重试。"],
  unreachable: ["The server cannot be reached. Check that it is running.", "连不上服务器，请确认它仍在运行。"],
  ok: ["OK", "确定"],
  cancel: ["Cancel", "取消"],
};

export const language =
  localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

export function t(key, ...values) {
  let next = 0;
  const text = WORDS[key]?.[language === "zh" ? 1 : 0] ?? key;
  return text.replace(/\{(\d?)\}/g, (_, index) => values[index || next++]);
}

export function translatePage() {
  document.documentElement.lang = language === "zh" ? "zh-CN" : "en";
  for (const node of document.querySelectorAll("[data-text], [data-label], [data-placeholder]")) {
    const { text, label, placeholder } = node.dataset;
    if (text) node.textContent = t(text);
    if (label) node.ariaLabel = t(label);
    if (placeholder) node.placeholder = t(placeholder);
  }
}

export function placeOf({ source, page, sheet, row, rows }) {
  const unit = /\.pptx$/i.test(source) ? "slide" : "page";
  return [page && t(unit, page), sheet, rows?.length > 1 ? t("rows", rows.length) : row && t("row", row)].filter(Boolean).join(" · ");
}
