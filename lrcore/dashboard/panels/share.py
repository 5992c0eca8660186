"""A link to the page as it stands, with a button to copy it."""

from collections.abc import Mapping
from urllib.parse import urlencode

import streamlit as st

# The newer clipboard interface is refused over plain HTTP, and in a frame that isn't granted it.
_SCRIPT = """
export default ({ data, parentElement }) => {
  const button = parentElement.querySelector("button");
  button.textContent = "Copy the link";
  button.onclick = () => {
    const supply = (event) => {
      event.clipboardData.setData("text/plain", data.link);
      event.preventDefault();
    };
    document.addEventListener("copy", supply);
    button.textContent = document.execCommand("copy") ? "Copied" : "Select it below, and copy";
    document.removeEventListener("copy", supply);
  };
};
"""
_STYLE = """
button {
  font: inherit;
  color: white;
  background: var(--st-primary-color);
  border: none;
  border-radius: var(--st-base-radius);
  padding: 0.5rem 0.75rem;
  cursor: pointer;
}
"""


def offer(query: Mapping[str, str], hint: str) -> None:
    link = f"{st.context.url or ''}?{urlencode(query)}".removesuffix("?")
    with st.popover("Share", icon=":material/link:", help=hint):
        button = '<button aria-live="polite"></button>'
        st.components.v2.component("copy", html=button, css=_STYLE, js=_SCRIPT)(data={"link": link})
        st.code(link, language=None, wrap_lines=True, width=380)


def without_link() -> None:
    with st.popover("Share", icon=":material/link:", help="How to pass this work on."):
        st.markdown(
            "A link never carries your rows. To pass this work on, send the file from **Project**, "
            "or make it an app with an address of its own under **Publish** on the Predict page.",
            width=320,
        )
