// The pictures of the figures that a citation quotes.

import * as api from "./api.js";
import { el } from "./dom.js";
import { t } from "./words.js";

export function figuresOf(cited) {
  return (cited.figures ?? []).filter(({ picture }) => picture).map(({ picture, text, description }) => {
    const image = Object.assign(el("img"), { alt: text.split("\n")[0] });
    const node = el("figure", image, description && el("figcaption", t("modelDescribes", description)));
    // It is fetched by script, as an image's own request would carry no key.
    api.picture(cited, picture).then((blob) => (image.src = URL.createObjectURL(blob)), () => node.remove());
    image.addEventListener("load", () => URL.revokeObjectURL(image.src), { once: true });
    return node;
  });
}
