from pathlib import Path

from blog import posts, tags, text

assert text.slugify("Two  Words") == "two-words"
assert (posts.post_url("A B"), tags.tag_url("C D")) == ("/posts/a-b", "/tags/c-d")
assert "def slugify" not in Path("blog/posts.py").read_text()
