import asyncio
import inspect
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

# Whatever the environment says, no test sends a trace anywhere.
for prefix in "LANGSMITH", "LANGCHAIN":
    os.environ[f"{prefix}_TRACING"] = os.environ[f"{prefix}_TRACING_V2"] = "false"


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Run a coroutine in a thread, since the browser tests may hold this one's event loop."""
    if not inspect.iscoroutinefunction(test := pyfuncitem.obj):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, test(**arguments)).result()
    return True
