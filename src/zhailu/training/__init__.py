"""Everything that needs torch: networks, the CRF loss, training, export and distillation."""

import os

# oneDNN compiles kernels for each shape of batch, and by default forgets them before the shape comes round again.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")
