"""Why a plain theory gives no answer, or `no`, and which facts could change that."""
