"""Between arrays and ROS messages."""

from __future__ import annotations

import cv2
import cv_bridge
import numpy as np
import rospy
from geometry_msgs.msg import Point, Pose, Quaternion, Transform, TransformStamped, Vector3
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image, PointCloud2, PointField
from std_msgs.msg import Header

from baxter_push.errors import CellError
from baxter_push.perception.clouds import Cloud

_BRIDGE = cv_bridge.CvBridge()
_COLOUR_ENCODINGS = ("rgb", "bgr", "bayer", "yuv")
_YUY2 = ("yuv422_yuy2", "yuy2", "yuyv")
# As kinect2_bridge lays a point out. The colour's bytes are blue, green, red, 255.
_KINECT_POINT = np.dtype(
    {"names": ["xyz", "bgra"], "formats": [("<f4", 3), ("u1", 4)], "offsets": [0, 16], "itemsize": 32}
)
_KINECT_FIELDS = [
    PointField(name, at, PointField.FLOAT32, 1) for name, at in zip(("x", "y", "z", "rgb"), (0, 4, 8, 16))
]


def header(stamp: rospy.Time, frame: str) -> Header:
    return Header(stamp=stamp, frame_id=frame)


def to_image(picture: np.ndarray, head: Header) -> Image:
    message = _BRIDGE.cv2_to_imgmsg(picture, "rgb8")
    message.header = head
    return message


def from_image(message: Image) -> np.ndarray:
    """RGB uint8."""
    if message.encoding.lower() in _YUY2:  # Debian's cv_bridge knows only the other byte order.
        rows = np.frombuffer(message.data, np.uint8).reshape(message.height, message.step)[:, : 2 * message.width]
        return cv2.cvtColor(rows.reshape(message.height, message.width, 2), cv2.COLOR_YUV2RGB_YUY2)
    if not message.encoding.startswith(_COLOUR_ENCODINGS):
        raise CellError(
            f"expected colour pictures, but the topic's encoding is {message.encoding}; is it a depth topic?"
        )
    try:
        return _converted(message)
    except cv_bridge.CvBridgeError as error:
        raise CellError(f"pictures encoded as {message.encoding} cannot be read: {error}") from None


def _converted(message: Image) -> np.ndarray:
    dtype, channels = _BRIDGE.encoding_to_dtype_with_channels(message.encoding)
    row = message.width * channels * np.dtype(dtype).itemsize
    if message.step > row:  # cv_bridge reads padding as pixels.
        rows = np.frombuffer(message.data, np.uint8).reshape(message.height, message.step)
        message = Image(
            message.header,
            message.height,
            message.width,
            message.encoding,
            message.is_bigendian,
            row,
            rows[:, :row].tobytes(),
        )
    return np.array(_BRIDGE.imgmsg_to_cv2(message, "rgb8"), order="C")


def to_camera_info(matrix: np.ndarray, size: tuple[int, int], head: Header) -> CameraInfo:
    projection = np.column_stack([matrix, np.zeros(3)])
    return CameraInfo(
        header=head,
        width=size[0],
        height=size[1],
        distortion_model="plumb_bob",
        D=[0.0] * 5,
        K=matrix.ravel(),
        R=np.eye(3).ravel(),
        P=projection.ravel(),
    )


def to_cloud(points: np.ndarray, colours: np.ndarray, head: Header) -> PointCloud2:
    """From an organised cloud (height, width, 3) and its RGB picture."""
    height, width, _ = points.shape
    packed = np.zeros((height, width), _KINECT_POINT)
    packed["xyz"], packed["bgra"][..., :3], packed["bgra"][..., 3] = points, colours[..., ::-1], 255
    step = _KINECT_POINT.itemsize
    return PointCloud2(head, height, width, _KINECT_FIELDS, False, step, step * width, packed.tobytes(), False)


def from_cloud(message: PointCloud2) -> Cloud:
    """Only x, y and z say whether a point is valid: read as a float, the colour of a red point is NaN."""
    fields = {field.name: field for field in message.fields}
    colour = fields.get("rgb") or fields.get("rgba")
    floats = all(name in fields and fields[name].datatype == PointField.FLOAT32 for name in "xyz")
    if not colour or not floats or message.is_bigendian:
        raise CellError(f"expected a little-endian cloud with float32 x, y, z and rgb; it has {', '.join(fields)}")
    if len(message.data) < message.height * message.row_step or message.row_step < message.width * message.point_step:
        raise CellError("the cloud holds less data than its size says")

    def column(offset: int, dtype: str) -> np.ndarray:
        shape, strides = (message.height, message.width), (message.row_step, message.point_step)
        return np.ndarray(shape, dtype, message.data, offset, strides)

    x, y, z = (column(fields[name].offset, "<f4") for name in "xyz")
    valid = np.isfinite(x) & np.isfinite(y) & np.isfinite(z)
    bgra = column(colour.offset, "<u4")[valid].view(np.uint8).reshape(-1, 4)
    return Cloud(np.stack([x[valid], y[valid], z[valid]], axis=1), bgra[:, 2::-1])


def to_pose(position: np.ndarray, rotation: np.ndarray) -> Pose:
    return Pose(Point(*position), Quaternion(*Rotation.from_matrix(rotation).as_quat()))


def to_transform(head: Header, child: str, position: np.ndarray, quaternion: np.ndarray) -> TransformStamped:
    return TransformStamped(head, child, Transform(Vector3(*position), Quaternion(*quaternion)))
