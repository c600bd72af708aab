import pytest
import rospy


@pytest.fixture(scope="session", autouse=True)
def node():
    rospy.init_node("suite", argv=[], disable_signals=True)


@pytest.fixture(scope="session", autouse=True)
def ros_home(tmp_path_factory):
    """So that no test reads or replaces a real robot's table or calibration."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_HOME", str(tmp_path_factory.mktemp("ros_home")))
        yield
