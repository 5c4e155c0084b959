"""Everything that needs torch: networks, the CRF loss, training, export and distillation."""
