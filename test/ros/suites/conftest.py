import pytest
import rospy


@pytest.fixture(scope="session", autouse=True)
def node():
    rospy.init_node("suite", argv=[], disable_signals=True)
