"""The two boxes that the menu items show: one with a message, and one that asks for a text."""

from __future__ import annotations

import textwrap
from typing import Any

import uno

# In LibreOffice's units for dialogs
WIDTH, MARGIN = 300, 8
LINE_HEIGHT, TEXT_HEIGHT = 8, 36
LETTERS = 75  # that surely fit on a line
BUTTON_WIDTH, BUTTON_HEIGHT = 50, 14
OK, CANCEL = 1, 2  # com.sun.star.awt.PushButtonType
OK_ALONE = 1  # com.sun.star.awt.MessageBoxButtons.BUTTONS_OK


class Boxes:
    def __init__(self, services: Any, parent: Any, title: str) -> None:
        self.services, self.parent, self.title = services, parent, title

    def tell(self, message: str) -> None:
        kind = uno.Enum("com.sun.star.awt.MessageBoxType", "INFOBOX")
        box = self.parent.Toolkit.createMessageBox(self.parent, kind, OK_ALONE, self.title, message)
        box.execute()
        box.dispose()

    def ask(self, prompt: str, text: str) -> str:
        """The text as the user leaves it, or "" if they cancel."""
        dialog = self.services.createInstance("com.sun.star.awt.UnoControlDialog")
        dialog.setModel(self._layout(prompt, text))
        dialog.createPeer(self.parent.Toolkit, self.parent)
        field = dialog.getControl("text")
        answer = field.Text if dialog.execute() == OK else ""
        dialog.dispose()
        return answer

    def _layout(self, prompt: str, text: str) -> Any:
        layout = self.services.createInstance("com.sun.star.awt.UnoControlDialogModel")

        def add(kind: str, name: str, box: tuple[int, int, int, int], **settings: Any) -> None:
            control = layout.createInstance(f"com.sun.star.awt.UnoControl{kind}Model")
            control.PositionX, control.PositionY, control.Width, control.Height = box
            for setting, value in settings.items():
                setattr(control, setting, value)
            layout.insertByName(name, control)

        inner = WIDTH - 2 * MARGIN
        lines = sum(len(textwrap.wrap(part, LETTERS)) or 1 for part in prompt.splitlines())
        text_top = 2 * MARGIN + lines * LINE_HEIGHT
        button_top = text_top + TEXT_HEIGHT + MARGIN
        step = BUTTON_WIDTH + MARGIN
        prompt_box = MARGIN, MARGIN, inner, text_top - MARGIN
        ok_box = WIDTH - 2 * step, button_top, BUTTON_WIDTH, BUTTON_HEIGHT
        cancel_box = WIDTH - step, button_top, BUTTON_WIDTH, BUTTON_HEIGHT
        # Without NoLabel, a ~ would vanish and underline the next letter.
        add("FixedText", "prompt", prompt_box, Label=prompt, MultiLine=True, NoLabel=True)
        add("Edit", "text", (MARGIN, text_top, inner, TEXT_HEIGHT), Text=text, MultiLine=True)
        add("Button", "ok", ok_box, PushButtonType=OK, DefaultButton=True)
        add("Button", "cancel", cancel_box, PushButtonType=CANCEL)
        layout.Title, layout.Width = self.title, WIDTH
        layout.Height = button_top + BUTTON_HEIGHT + MARGIN
        return layout
