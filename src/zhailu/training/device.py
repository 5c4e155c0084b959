"""Where training runs, and in what precision."""

import torch

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

# Without instructions for it, bf16 is far slower than fp32.
HAS_BF16 = (
    torch.cuda.is_bf16_supported(including_emulation=False)
    if DEVICE.type == "cuda"
    else any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
)
