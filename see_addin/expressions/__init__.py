"""The expression language: text to tree, and tree to numbers, text or an Excel formula."""
