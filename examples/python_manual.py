"""Write the language reference that comes with Python to FOLDER/train.txt and FOLDER/test.txt."""

import sys
from pathlib import Path
from pydoc_data.topics import topics

paragraphs = (" ".join(part.split()) for text in topics.values() for part in text.split("\n\n"))
# Topics repeat each other, and headings and tables are full of rules.
prose = [text for text in dict.fromkeys(paragraphs) if text.endswith(".") and "---" not in text]

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
(folder / "test.txt").write_text("\n".join(prose[::10]) + "\n", "utf-8")
del prose[::10]
(folder / "train.txt").write_text("\n".join(prose) + "\n", "utf-8")
