"""Everything that needs torch: networks, the CRF loss, training, export and distillation."""

import os

# oneDNN compiles kernels for each shape of batch, and by default forgets them before the shape comes round again.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")

# Some set this to "forever" for a slow mirror, and the hub's HTTP client then overflows.
if len(os.environ.get("HF_HUB_ETAG_TIMEOUT", "")) > 6:
    os.environ["HF_HUB_ETAG_TIMEOUT"] = "86400"
