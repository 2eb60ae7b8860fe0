"""Where documents come from: folders, uploads and web sites."""
