"""A ROS 2 node that converts commands to tool calls with an exported model. It has not been run under ROS.

    python3 ros2_node.py --ros-args -p model:=out/exported -p min_confidence:=0.9

For each text on `command` it publishes {"text": ..., "calls": [...], "confidence": 0.97} on `calls`, both as
std_msgs/String. `calls` is null if the model abstains.
"""

import json
import runpy
from contextlib import suppress
from pathlib import Path

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from std_msgs.msg import String

QUEUE_DEPTH = 10


class CommandNode(Node):
    def __init__(self) -> None:
        super().__init__("commandset")
        model_directory = Path(self.declare_parameter("model", "exported").value)
        min_confidence = self.declare_parameter("min_confidence", -1.0).value  # Negative: the model's default.
        predictor_class = runpy.run_path(str(model_directory / "run.py"))["Predictor"]
        self.predictor = predictor_class(min_confidence=min_confidence if min_confidence >= 0 else None)
        self.publisher = self.create_publisher(String, "calls", QUEUE_DEPTH)
        self.create_subscription(String, "command", self.handle_command, QUEUE_DEPTH)

    def handle_command(self, command: String) -> None:
        (answer,) = self.predictor.answers([command.data])
        payload = {"text": command.data, "calls": answer.calls, "confidence": answer.confidence}
        self.publisher.publish(String(data=json.dumps(payload)))


def main() -> None:
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(CommandNode())
    rclpy.try_shutdown()


if __name__ == "__main__":
    main()
