"""Weighted sums of a matrix's rows: a gather, a product and a scatter in one pass over memory."""

from functools import cached_property
from typing import Any

import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional


class Sums:
    """A fixed sparse matrix. Entries at one place add up, and no gradient reaches them."""

    def __init__(self, rows: Tensor, columns: Tensor, weights: Tensor, shape: tuple[int, int]) -> None:
        places = (rows.cpu().numpy(), columns.cpu().numpy())
        self.matrix: sparse.csr_array = sparse.csr_array((weights.cpu().numpy(), places), shape=shape)

    def __matmul__(self, dense: Tensor) -> Tensor:
        product: Tensor = _Product.apply(dense, self)  # type: ignore[no-untyped-call]
        return product

    @cached_property
    def transposed(self) -> sparse.csr_array:
        return self.matrix.T.tocsr()


class _Product(torch.autograd.Function):
    """PyTorch's own sparse products, and the gradient of its bags, take several times as long."""

    @staticmethod
    def forward(context: Any, dense: Tensor, sums: Sums) -> Tensor:
        context.sums = sums
        return _times(sums.matrix, dense)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return _times(context.sums.transposed, gradients[0]), None


def _times(matrix: sparse.csr_array, dense: Tensor) -> Tensor:
    columns, starts, weights = (
        torch.from_numpy(part).to(dense.device) for part in (matrix.indices, matrix.indptr[:-1], matrix.data)
    )
    return functional.embedding_bag(
        columns, dense.detach().contiguous(), starts, mode="sum", per_sample_weights=weights
    )
