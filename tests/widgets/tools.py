"""Helpers for testing widgets without a browser."""

from html.parser import HTMLParser


def run_code(code, **variables):
    """Execute `code`, and return its global variables."""
    exec(code, variables)
    return variables


def send_action(widget, action, value=None, pane_index=0, buffers=()):
    """Deliver the message that the browser sends for a user's action."""
    message = {"action": action, "value": value, "pane_index": pane_index}
    widget.view._handle_custom_msg(message, list(buffers))


def extract_text(html):
    """Return the text content of `html`, with normalized whitespace."""
    fragments, parser = [], HTMLParser()
    parser.handle_data = fragments.append
    parser.feed(html)
    return " ".join(" ".join(fragments).split())
