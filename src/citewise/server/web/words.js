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
    "PDF, Word, PowerPoint, Excel, CSV, HTML, EPUB, Markdown and text, up to 200 MB each",
    "支持 PDF、Word、PowerPoint、Excel、CSV、HTML、EPUB、Markdown 和文本，每个不超过 200 MB",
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
  brokeOff: ["The run ended without an answer. Ask again.", "运行中断，没有得到回答。请再问一次。"],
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

export function placeOf({ source, page, sheet, row }) {
  const unit = /\.pptx$/i.test(source) ? "slide" : "page";
  return [page && t(unit, page), sheet, row && t("row", row)].filter(Boolean).join(" · ");
}
