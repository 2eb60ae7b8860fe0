"""Words with positions on a page, from a PDF or from OCR."""
