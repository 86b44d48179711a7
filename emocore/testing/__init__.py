"""Checks that a component keeps the contract of its interface.

.. code-block:: python

    @pytest.mark.parametrize("check", contract_checks("my_modality"), ids=str)
    def test_contract(check):
        check()
"""

from emocore.testing.checks import Check, ContractError, contract_checks

__all__ = ["Check", "ContractError", "contract_checks"]
