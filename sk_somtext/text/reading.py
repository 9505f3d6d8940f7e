"""Reading documents as the tokenizer does."""

from .._utils.types import Documents
from ._documents import Decoding, read_chunks


def read_texts(
    documents: Documents, encoding: str = "utf-8", decode_error: str = "strict"
) -> list[str]:
    """Give the text of each document, as the tokenizer would read it.

    Parameters
    ----------
    documents : iterable of str, bytes, os.PathLike or open files
        ``None``, NaN and NA are empty documents.
    encoding : str, default="utf-8"
        The encoding of bytes and files that have no byte order mark, or ``"auto"``.
    decode_error : {"strict", "replace", "ignore"}, default="strict"
        What to do with bytes that are not in ``encoding``.

    Returns
    -------
    list of str

    Examples
    --------
    >>> from sk_somtext.text import read_texts
    >>> read_texts(["café".encode("cp1252"), "thé".encode("utf-16"), None], encoding="cp1252")
    ['café', 'thé', '']
    """
    decoding = Decoding(encoding, decode_error)
    decoding.check()
    return [text for chunk in read_chunks(documents, decoding) for text in chunk.texts()]
