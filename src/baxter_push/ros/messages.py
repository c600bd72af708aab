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
    PointField("x", 0, PointField.FLOAT32, 1),
    PointField("y", 4, PointField.FLOAT32, 1),
    PointField("z", 8, PointField.FLOAT32, 1),
    PointField("rgb", 16, PointField.FLOAT32, 1),
]


def header(stamp: rospy.Time, frame: str) -> Header:
    """The header of data that was taken at ``stamp``, in the tf ``frame``."""
    return Header(stamp=stamp, frame_id=frame)


def to_image(picture: np.ndarray, head: Header) -> Image:
    """A picture as a message.

    Args:
        picture: RGB uint8, shape (height, width, 3).
        head: The message's header.
    """
    message = _BRIDGE.cv2_to_imgmsg(picture, "rgb8")
    message.header = head
    return message


def from_image(message: Image) -> np.ndarray:
    """The picture in a ``message`` of any colour encoding.

    Returns:
        RGB uint8, shape (height, width, 3).

    Raises:
        CellError: If it is not in colour, or its encoding is unknown.
    """
    if message.encoding.lower() in _YUY2:  # Debian's cv_bridge knows only the other byte order.
        pixels = _unpadded_rows(message, 2 * message.width).reshape(message.height, message.width, 2)
        return cv2.cvtColor(pixels, cv2.COLOR_YUV2RGB_YUY2)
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
    row_bytes = message.width * channels * np.dtype(dtype).itemsize
    if message.step > row_bytes:  # cv_bridge reads padding as pixels.
        message = Image(
            header=message.header,
            height=message.height,
            width=message.width,
            encoding=message.encoding,
            is_bigendian=message.is_bigendian,
            step=row_bytes,
            data=_unpadded_rows(message, row_bytes).tobytes(),
        )
    return np.array(_BRIDGE.imgmsg_to_cv2(message, "rgb8"), order="C")


def _unpadded_rows(message: Image, row_bytes: int) -> np.ndarray:
    rows = np.frombuffer(message.data, np.uint8).reshape(message.height, message.step)
    return rows[:, :row_bytes]


def to_camera_info(matrix: np.ndarray, size: tuple[int, int], head: Header) -> CameraInfo:
    """The description of a camera with no distortion.

    Args:
        matrix: Its intrinsics, in pixels, shape (3, 3).
        size: Its pictures' width and height.
        head: The message's header.
    """
    width, height = size
    projection = np.column_stack([matrix, np.zeros(3)])
    return CameraInfo(
        header=head,
        width=width,
        height=height,
        distortion_model="plumb_bob",
        D=[0.0] * 5,
        K=matrix.ravel(),
        R=np.eye(3).ravel(),
        P=projection.ravel(),
    )


def to_cloud(points: np.ndarray, colours: np.ndarray, head: Header) -> PointCloud2:
    """An organised cloud as kinect2_bridge would send it.

    Args:
        points: In metres, shape (height, width, 3), with NaN where there is none.
        colours: RGB uint8, of the same shape.
        head: The message's header.
    """
    height, width, _ = points.shape
    packed = np.zeros((height, width), _KINECT_POINT)
    packed["xyz"] = points
    packed["bgra"][..., :3] = colours[..., ::-1]
    packed["bgra"][..., 3] = 255
    return PointCloud2(
        header=head,
        height=height,
        width=width,
        fields=_KINECT_FIELDS,
        is_bigendian=False,
        point_step=_KINECT_POINT.itemsize,
        row_step=_KINECT_POINT.itemsize * width,
        data=packed.tobytes(),
        is_dense=False,
    )


def from_cloud(message: PointCloud2) -> Cloud:
    """The valid points of a ``message``, and their colours.

    Only x, y and z say whether a point is valid: read as a float, the colour of a red point is NaN.

    Raises:
        CellError: If it has no colours, has another layout, or is cut short.
    """
    fields = {field.name: field for field in message.fields}
    colour = fields.get("rgb") or fields.get("rgba")
    floats = all(name in fields and fields[name].datatype == PointField.FLOAT32 for name in "xyz")
    if not colour or not floats or message.is_bigendian:
        raise CellError(f"expected a little-endian cloud with float32 x, y, z and rgb; it has {', '.join(fields)}")
    if len(message.data) < message.height * message.row_step or message.row_step < message.width * message.point_step:
        raise CellError("the cloud holds less data than its size says")

    def column(offset: int, dtype: str) -> np.ndarray:
        shape = (message.height, message.width)
        strides = (message.row_step, message.point_step)
        return np.ndarray(shape, dtype, message.data, offset, strides)

    x, y, z = (column(fields[name].offset, "<f4") for name in "xyz")
    valid = np.isfinite(x) & np.isfinite(y) & np.isfinite(z)
    bgra = column(colour.offset, "<u4")[valid].view(np.uint8).reshape(-1, 4)
    points = np.stack([x[valid], y[valid], z[valid]], axis=1)
    rgb = bgra[:, 2::-1]
    return Cloud(points, rgb)


def to_pose(position: np.ndarray, rotation: np.ndarray) -> Pose:
    """A pose as a message.

    Args:
        position: In metres, shape (3,).
        rotation: A matrix, shape (3, 3).
    """
    return Pose(Point(*position), Quaternion(*Rotation.from_matrix(rotation).as_quat()))


def to_transform(head: Header, child: str, position: np.ndarray, quaternion: np.ndarray) -> TransformStamped:
    """A tf frame as a message.

    Args:
        head: Names its parent.
        child: Its own name.
        position: Its origin in the parent, in metres, shape (3,).
        quaternion: Its rotation, as (x, y, z, w).
    """
    return TransformStamped(head, child, Transform(Vector3(*position), Quaternion(*quaternion)))
